#include "../vitrum_lapacke.h"
