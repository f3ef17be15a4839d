#include "driver.hh"
#include <vector>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/LU>
#include <Eigen/QR>

// Poisson's equation on a square grid.
static double sparse(int side)
{
	int size = side * side;
	std::vector<Eigen::Triplet<double>> entries;
	for (int i = 0; i < size; i++) {
		entries.emplace_back(i, i, 4);
		if (i % side)
			entries.emplace_back(i, i - 1, -1);
		if (i >= side)
			entries.emplace_back(i, i - side, -1);
	}
	Eigen::SparseMatrix<double> matrix(size, size);
	matrix.setFromTriplets(entries.begin(), entries.end());
	Eigen::ConjugateGradient<Eigen::SparseMatrix<double>> solver(matrix);
	solver.setTolerance(1e-6);
	return Eigen::VectorXd(solver.solve(Eigen::VectorXd::Ones(size))).sum();
}

int main(int argc, char **argv)
{
	require(argc == 3, "product|lu|qr|sparse SIZE");
	std::string job = argv[1];
	int size = atoi(argv[2]);
	if (job == "sparse")
		return finish(sparse(size));
	Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(size, size);
	Eigen::VectorXd right = Eigen::VectorXd::Random(size);
	if (job == "product")
		return finish(Eigen::MatrixXd(matrix * matrix).sum());
	if (job == "lu")
		return finish(Eigen::VectorXd(matrix.partialPivLu().solve(right)).sum());
	return finish(Eigen::VectorXd(matrix.householderQr().solve(right)).sum());
}
