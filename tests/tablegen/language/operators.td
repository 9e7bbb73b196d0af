// Every bang operator: symbolic in a class, partly resolved in a subclass, and folded in definitions.
class Kind;
class Special : Kind;
def op : Kind;
def r2 : Special;
def r10 : Special;

class Integers<int a, int b> {
  list<int> Sums = [!add(a, b, 1), !sub(a, b), !mul(a, b, 3), !div(a, b)];
  list<int> Logic = [!and(a, b), !or(a, b, 8), !xor(a, b), !not(a), !and(0, a), !or(-1, b)];
  list<int> Shifts = [!shl(a, b), !sra(a, b), !srl(a, b), !logtwo(b)];
  list<bit> Orders = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string Sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive",);
  int Lazy = !if(a, !div(b, a), ?);
}
class IntegersByThree<int a> : Integers<a, 3>;
def Negative : IntegersByThree<-7>;
def Zero : IntegersByThree<0>;
def Equal : IntegersByThree<3>;
def Overflowing : Integers<0x7fffffffffffffff, 62>;

class Strings<string s, string t> {
  string Joined = !strconcat(s, "-", t);
  list<string> Parts = [!substr(s, 1), !substr(s, 0, 3), !tolower(s), !toupper(s), !subst(t, "_", s), !subst(t, s, t), !repr(s)];
  list<int> Numbers = [!size(s), !empty(s), !find(s, t), !find(s, t, 3)];
  list<bit> Tests = [!eq(s, t), !lt(s, t), !match(s, "^[[:upper:]][a-z]+[0-9]?$"), !match(s, "\\d"),
                     !match("a b", "[[:<:]]b"), !match("ab", "a[[:>:]]")];
  string Woven = !interleave([t, s], ", ");
}
def Words : Strings<"Banana7", "an">;
def Code : Strings<[{a.d}], ".">;
def Bytes : Strings<"aéb", "b">;

class Lists<list<int> l, int n> {
  list<int> Ends = !listconcat([!head(l), !size(l), !empty(l)], [], !tail(l));
  list<int> Without = !listremove(l, [2]);
  list<list<int>> Copies = !listsplat(l, n);
  list<int> Flat = !listflatten(Copies);
  list<int> AlreadyFlat = !listflatten(l);
  list<list<int>> Ranges = [!range(n), !range(l), !range(1, n), !range(9, n, -3), !range(n, 0)];
  list<int> Slices = l[n...0, 1, [0]];
  list<string> Mapped = !foreach(x, l, "#" # !mul(x, n));
  list<int> Odd = !filter(x, l, !and(x, 1));
  list<int> Reversed = !foldl([]<int>, l, sum, x, !listconcat([x], sum));
  list<list<int>> Nested = !foreach(x, l, !foreach(y, [x, n], !add(x, y)));
  string Woven = !interleave(l, "+");
}
class ListsOfTwo<list<int> l> : Lists<l, 2>;
def Three : ListsOfTwo<[1, 2, 3]>;

class Dags<dag d, string name> {
  dag Joined = !con(d, (? 9:$z), (op));
  list<dag> Made = [!dag(op, [1, ?], [name, ?]), !dag(op, ?, [name]), !dag(op, [name], ?)];
  Kind Operator = !getdagop<Kind>(d);
  dag SameOperator = (!getdagop(d) 1);
  list<string> Names = [!getdagopname(d), !getdagname(d, 0), !getdagname(d, 1)];
  list<int> Arguments = [!getdagarg<int>(d, name), !getdagarg<int>(d, 1), !size(d), !empty(d)];
  list<dag> Changed = [!setdagop(d, r2), !setdagopname(d, name), !setdagarg(d, name, "new"), !setdagname(d, 1, "n"), !setdagname(d, 0, ?)];
  dag Mapped = !foreach(x, (op r2:$a, (op r2, r10)), !subst(r2, r10, x));
}
def Tree : Dags<(op:$root 1:$a, "text"), "a">;

class Records<Kind k, string name, int maybe> {
  list<bit> Tests = [!isa<Special>(k), !isa<Kind>(k), !isa<string>(k), !exists<Special>(name), !eq(k, op), !initialized(maybe)];
  Kind Found = !cast<Kind>(name);
  string Name = !cast<string>(k);
  string Shown = !repr(k);
  list<list<Special>> All = [!instances<Special>(), !instances<Special>(name)];
  bits<4> Narrowed = !cast<bits<4>>(!size(name));
}
def OfSpecial : Records<r2, "r10", 1>;
def OfPlain : Records<op, "op", ?>;
