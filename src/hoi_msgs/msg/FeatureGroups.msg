# Named vectors, end to end. A model records which names it reads.

string[] names
uint32[] lengths  # of each name's vector
float32[] values
