#include "cluster/crew/crew.h"
