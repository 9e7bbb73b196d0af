// Advanced SIMD's instructions that take a list of registers: loads and stores of structures, and look-ups in longer tables.

// All of a list but its first register, which is the operand before. It has no bits of its own. Its value is how many registers there
// are, times 16, plus an index into the arrangements from 8b to 2d, and then the lanes from b to d.
class ListOf<int count, int arrangement> : Field<1, "list"> {
  let Min = !add(!mul(count, 16), arrangement);
  let Max = Min;
}

// `after` is 0 if the base stays, 1 if a register is added to it, and 2 if the number of bytes is.
class Structure<bit loads, string name, int count, int arrangement, int after, int bytes, bit q, bit isSingle, bit r, bits<6> opcode,
                dag lane = (ins)>
    : I<(outs), !con((ins V128:$Rd, ListOf<count, arrangement>:$list), lane, (ins GPR64sp:$Rn),
                     !if(!eq(after, 1), (ins GPR64common:$Rm), (ins))),
        !if(loads, "ld", "st") # name # "\t\\{ $Rd$list \\}" # !if(!empty(lane), "", "$index") # ", [$Rn]" #
            ["", ", $Rm", ", #" # bytes][after]>,
      AsmOnly {
  let Inst = {0, q, 0b00110, isSingle, !ne(after, 0), loads, r, !cond(!eq(after, 0): 0b00000, !eq(after, 1): Rm, true: 0b11111), opcode,
              Rn, Rd};
}

foreach after = 0...2 in foreach count = 1...4 in {
  defvar r = !eq(!and(count, 1), 0);
  foreach arrangement = 0...7 in {
    defvar size = !cast<bits<2>>(!srl(arrangement, 1));
    defvar q = !eq(!and(arrangement, 1), 1);
    defvar bytes = !mul(count, !if(q, 16, 8));
    foreach loads = booleans in {
      def : Structure<loads, "1", count, arrangement, after, bytes, q, false, false, {!cast<bits<4>>([0, 7, 10, 6, 2][count]), size}>;
      if !and(!gt(count, 1), !ne(arrangement, 6)) then
        def : Structure<loads, "" # count, count, arrangement, after, bytes, q, false, false,
                        {!cast<bits<4>>(!mul(!sub(4, count), 4)), size}>;
    }
    def : Structure<true, count # "r", count, arrangement, after, !shl(count, !srl(arrangement, 1)), q, true, r,
                    {0b11, !gt(count, 2), 0, size}>;
  }
  foreach size = 0...3 in foreach loads = booleans in
    def : Structure<loads, "" # count, count, !add(size, 8), after, !shl(count, size), false, true, r,
                    {!cast<bits<2>>([0, 1, 2, 2][size]), !gt(count, 2), 0b000}, (ins LaneOf<layouts[size][1]>.Index:$index)> {
      bits<4> index;
      let Inst{30, 12...10} = !cond(!eq(size, 0): index, !eq(size, 1): {index{2...0}, 0}, !eq(size, 2): {index{1...0}, 0b00},
                                    true: {index{0}, 0b001});
    }
}

foreach keeps = booleans in foreach a = byteLanes in foreach count = 2...4 in
  def : VectorI<a.Q, false, 0b00, (outs a.V:$Rd), (ins V128:$Rn, ListOf<count, 1>:$list, a.V:$Rm),
                !if(keeps, "tbx", "tbl") # "\t$Rd" # a.Text # ", \\{ $Rn$list \\}, $Rm" # a.Text>, AsmOnly {
    let Inst{21...10} = {0, Rm, 0, !cast<bits<2>>(!sub(count, 1)), keeps, 0b00};
  }
