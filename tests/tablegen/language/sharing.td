// The evaluator reuses what it has worked out: equal constants, a value that is used twice, and the last result of a loop.

class Box<int n, string label = "box " # n> { int Value = n; string Label = label; }
class Width<int width> { int Bits = width; }
def ins;
def w8 : Width<8>;
def w16 : Width<16>;

// A value that is used twice is met again, with other arguments, while it is being worked out.
class Doubling<int n> {
  int Value;
  defvar smaller = !if(!eq(n, 0), 1, Doubling<!sub(n, 1)>.Value);
  let Value = !add(smaller, smaller, n);
}
def Doubled { int Value = Doubling<4>.Value; }

// Equal arguments give one record, however they were made. A name, a type or being code makes them differ.
class Hold<dag d, list<int> l = [], bits<3> b = 5, string s = ""> { dag D = d; list<int> L = l; bits<3> B = b; string S = s; }
def Held {
  list<Hold> Same = [Hold<(ins w8:$a), [1, 2], 3>, Hold<!con((ins), (ins w8:$a)), !range(1, 3), { 0, 1, 1 }>];
  list<Hold> Different = [Hold<(ins w8:$b), [1, 2], 3>, Hold<(ins:$a w8), [1, 2], 3>, Hold<(ins 1)>, Hold<(ins "1")>, Hold<(ins [{1}])>,
                          Hold<(ins 1), l = []>, Hold<(ins 1), []>, Hold<(ins), s = "">, Hold<(ins), s = [{}]>];
}

class Sums<list<int> terms, int step, int twice = !mul(step, 2)> {
  defvar shifted = !foreach(term, terms, !add(term, twice, Box<step>.Value));
  list<int> Shifted = shifted;
  int Ranks = !foldl(0, shifted, sum, one, !add(sum, !size(!filter(other, terms, !lt(other, one)))));
  int Scale = step;
  list<int> Scaled = !foreach(term, terms, !mul(term, Scale));
  int Zero = !and(0, Scale);
  field int Endless = !add(Endless, 1);
}

defvar pair = [1, 9];
foreach step = [3, 3, 3, 0, 3] in {
  def : Sums<pair, step>;
  def : Sums<pair, 1, step> { let Scale = 7; }
}

multiclass Inner<int n, list<int> items = [n, 0]> {
  foreach item = items in
    if item then def _ # item : Sums<items, item>;
    else def : Box<item, NAME>;
}
multiclass Outer<int n> : Inner<n> {
  defm _more : Inner<!add(n, 2), [0, 3]>, Width<n>;
  foreach i = 0...1 in foreach n = [i] in def _shadow # i : Box<n>;
}
defm X : Outer<1>;

// 0 and "" are values like any other.
def Falsy { int Chosen = !cond(0: 1, 1: 0); string Empty = !head([""]); defvar items = [0, 1]; int First = items[0]; dag D = (ins 0:$a, "":$b); }
