define void @replays() "target-features"="+xnack" {
  ret void
}

define void @never() "target-features"="-xnack" {
  ret void
}
