// Multiclasses, loops, conditions, sets and the preprocessor.
class Item<int n = 0> { int Number = n; bits<4> Flags = 0; string Owner = ""; }
class Tag { bit Tagged = 1; }

multiclass Pair<int n, int m = !add(n, 1)> {
  def _a : Item<n> { let Owner = NAME; }
  let Flags = 3 in def b_ # NAME : Item<m>;
  def : Item<!cast<Item>(NAME # "_a").Number>;
  assert !ge(n, 0), "negative";
}
multiclass Variants<int count> : Pair<count> {
  defvar last = !sub(count, 1);
  foreach i = !range(count) in
    if !eq(i, last) then defm _last : Pair<i>;
    else if i then { def _middle # i : Item<i>; }
    else def "" : Item;
  defm : Pair<9>;
}
multiclass Alias : Variants<1>;

let Flags<1-0> = 2, Flags<3> = 1 in defm three : Variants<3>, Tag;
defm one : Alias;
defm : Pair<m = 1, n = 2>;
multiclass Extra { def _extra; }
defm both : Pair<4>, Extra;
multiclass ByName { if !match(NAME, "^anonymous") then def _unnamed; else def _named; }
defm : ByName;
defm given : ByName;

let Number = 1 in let Number = 2 in {
  class Two : Item;
  def Inner : Item { let Flags = Number; }
}

foreach i = {1-2, 5} in def listed # i;
foreach i = 2...1 in foreach j = [i, 7] in def down # i # _ # j : Item<!mul(i, j)>;
foreach i = 4 in def only # i;
foreach i = []<int> in def never;
foreach i = 0-1 in def : Item<i> { let Owner = "loop"; }
defvar global = "value";
def global # _is_a_word_here;
def !strconcat("computed", "_name");

if !exists<Item>("NotYet") then def Wrong; else def Right;
def NotYet : Item;

defset list<Item> Outer = {
  def First : Item;
  defset list<Item> Nested = { defm set : Pair<0>; }
}
def Sets { list<Item> All = Outer; list<Item> Some = Nested; }

#define LOCAL
#ifdef LOCAL // A comment may follow.
  #ifndef FROM_COMMAND_LINE
    this is skipped
    #define UNSEEN
  #else
    include "included.inc"
    include "included.inc"
  #endif
#else
  /* So is
#endif
  this. */
#endif
#ifdef UNSEEN
def Unseen;
#endif
