#include "driver.hh"

#include <fftw3.h>

int main(int argc, char **argv)
{
	require(argc == 3, "POINTS ROUNDS");
	int size = atoi(argv[1]);
	fftw_complex *in = fftw_alloc_complex(size), *out = fftw_alloc_complex(size);
	// Any other planner chooses by the clock.
	fftw_plan plan = fftw_plan_dft_1d(size, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
	for (int i = 0; i < size; i++) {
		in[i][0] = next_random() / 1e9;
		in[i][1] = 0;
	}
	for (int round = atoi(argv[2]); round > 0; round--)
		fftw_execute(plan);
	return finish(out[1][0]);
}
