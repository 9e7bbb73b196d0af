#ifndef INCLUDED
#define INCLUDED
def Included;
#endif
