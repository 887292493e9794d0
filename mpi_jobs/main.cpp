#include "semcortex/job/command.hpp"

// Each of the other files here registers one command.
int main(int argc, char** argv) { return semcortex::job::run_program(argc, argv); }
