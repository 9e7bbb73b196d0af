// Classes, template arguments, fields and the order in which they are resolved.
class Base<int size = 4, int bytes = !mul(size, 2), string label = "none"> {
  int Size = size;
  int Bytes = bytes;
  int Twice = !add(Size, Size);
  string Label = NAME # ":" # label;
}
def Defaults : Base;
def Positional : Base<1>;
def Named : Base<2, label = "x", "bytes" = 3>;
def Overridden : Base<> { let Size = 10; }
def Redeclared : Base { bit Size = 1; }
class Middle<int n> : Base<n, label = NAME>;
class Side : Base<7>;
def Diamond : Middle<5>, Side;

class Ahead;
class UsesAhead { Ahead Link = ?; }
class BelowAhead : Ahead;
class Root;
class Ahead : Root;
def Late : BelowAhead;

class Node { Node Self = !cast<Node>(NAME); }
def Cycle : Node { Node Again = Cycle; bit SeesItself = !exists<Node>("Cycle"); bit SeesLater = !exists<Node>("Later"); }
def Later : Node;
def : Node;

class Encoding<bits<2> opcode, int form> {
  field bits<12> Inst;
  bits<4> rd;
  bit wide;
  let Inst{11-10} = opcode;
  let Inst{9...8} = form;
  let Inst{0-3} = rd;
  let Inst{7, 5} = {wide, !eq(form, 1)};
  field int Pending = !add(rd, 1);
}
def Open : Encoding<2, 1>;
def Partly : Encoding<1, 3> { let rd{1} = 1; }
def Closed : Encoding<0, 0> { let rd = 9; let wide = 1; }

// Anonymous records: shared when written alike, and numbered as they are first needed.
class Factorial<int n> { int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value)); }
class Holder<list<int> l, string s = "", dag d = (Later)> { int Count = !size(l); string Text = s; dag Tree = d; }
def Instances {
  int Product = Factorial<4>.Value;
  list<Factorial> Shared = [Factorial<2>, Factorial<0b10>, Factorial<n = 2>];
  list<Holder> ByValue = [Holder<[]>, Holder<[]<int>>, Holder<[], "a">, Holder<[], [{a}]>, Holder<[1], "", (Later 1:$a)>,
                          Holder<[1], "", (Later 1:$b)>, Holder<[1], "", (Later 1:$a)>];
}

defvar shadowed = 1;
class Scopes<int shadowed> {
  int Argument = shadowed;
  defvar local = !add(shadowed, 1);
  int Local = local;
  assert !gt(local, 1), "too small: " # local;
}
def InScopes : Scopes<5> { int Global = shadowed; }
