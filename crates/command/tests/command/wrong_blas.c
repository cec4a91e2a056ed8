// A dgemm that computes nothing.
void dgemm_(void) {}
