// Characters above U+FFFF, more bits than an int has, and more than a double has.

class Named;
foreach name = ["😀", "￮", "é", "z", "😀10", "😀9"] in def "x" # name : Named;

def Order {
  list<bit> Less = [!lt("😀", "￮"), !lt("￮", "😀"), !le("é", "z"), !gt("😀", "é")];
  list<Named> All = !instances<Named>();
}

def Wide {
  bits<70> Negative = -2;
  bits<64> Full = -3;
  bits<130> Small = 5;
  bits<70> High = 0;
  let High{69-68} = 2;
  list<int> AsInts = [!cast<int>(Negative), !cast<int>(Full), !cast<int>(Small)];
  list<int> Conditions = [!if(High, 1, 2), !cond(High: 1, true: 2), !not(High), !eq(High, 0), !eq(Small, 5)];
  bits<3> Top = High{69-67};
  list<list<int>> Ranges = [!range(0, 0x20000000000001, 0x10000000000000), !range(0x20000000000001, 0, -4503599627370496)];
  assert High, "a high bit counts";
}
