// Literals, names, types and the conversions between them.
/* Comments /* nest. */ */
def op;
def 3dnow;
def 0xg;
deftype Nibble = bits<4>;
deftype Nibbles = list<Nibble>;

def Integers {
  list<int> Small = [0, -0, +5, -5, 007, 0x1F, true, false];
  list<int> Wide = [0x7fffffffffffffff, -9223372036854775808, 0xFFFFFFFFFFFFFFFF, 18446744073709551615, 9007199254740993];
  int FromBits = 0b101;
}

def Strings {
  string Joined = "a" "b";
  string Escaped = "\t\\\'\"\n";
  code Plain = "declared as code";
  string Fragment = [{ two
    lines }];
  string Accented = "é";
}

def Bits {
  Nibble Partial = {1, 0, ?, 1};
  bits<8> Joined = {Partial, Partial{0-3}};
  bits<2> OfInteger = 5{2...1};
  bits<3> Negative = -4;
  bits<66> Long = -1;
  bits<64> Top = 0x8000000000000001;
  int Back = Top;
  bit One = Partial{0};
  bits<1> FromBit = One;
  bits<3> Mixed = {0b10, true};
  bits<0> None;
  Nibbles Converted = [1, 2];
}

defvar four = [1, 2, 3, 4];
def Lists {
  list<list<int>> Nested = [[], [1],];
  list<bit> Flags = [1, 0];
  list<int> Typed = []<int>;
  list<int> Down = four[3...1];
  list<int> Pieces = four[0-2, 0];
  list<int> Single = four[1,];
  list<int> ByList = four[[0, 1], 3];
  int Computed = four[!add(1, 1)];
}

def Dags {
  dag Named = (op:$root 1:$a, $b, "s", (op), [1], [{c}], {1, 0});
  dag NoOperator = (? 1);
  dag ListOperator = ([op, op] 1);
}

def Pasting {
  list<int> OfLists = [1] # [2] # four;
  list<int> TrailingList = [1] #;
  string Numbers = 1 # 2 # 0b11;
  string Words = op # undefined # four;
  string Trailing = "a" #;
}
