// What this program was built from. The build writes the definitions, in an object of their own.
#pragma once

extern const char BUILD_COMMIT[]; // with "-dirty" after it if the tree differed
extern const char BUILD_TOOLKIT[];
extern const char BUILD_FLAGS[];
