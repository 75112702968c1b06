//! Lattice basis reduction (Lenstra, Lenstra and Lovász), in integers throughout.

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::matrix::Matrix;
use super::row::{self, Row};

/// Integer directions that are short and nearly orthogonal when a direction is measured by how it changes each of
/// `forms`, times that form's weight. With the directions that change no form, they generate all integer directions.
pub(super) fn reduced_basis(forms: &Matrix, weights: &[Int], budget: &mut Budget) -> Budgeted<Matrix> {
    let mut basis = Matrix::new(forms.width());
    (1..forms.width()).for_each(|column| basis.push(&[])[column] = Int::ONE);
    loop {
        match Reduction::new(&basis, forms, weights, budget)? {
            Some(reduction) => return reduction.run(basis, budget),
            None => drop_kernel(&mut basis, forms, budget)?,
        }
    }
}

/// Changes the basis so that some of its vectors span the directions that change no form, and drops those.
fn drop_kernel(basis: &mut Matrix, forms: &Matrix, budget: &mut Budget) -> Budgeted<()> {
    let mut rank = 0;
    for form in forms.rows() {
        let mut images: Row = basis.rows().map(|vector| row::dot(form, vector)).collect();
        while let Some(least) =
            (rank..basis.len()).filter(|&at| !images[at].is_zero()).min_by_key(|&at| images[at].abs())
        {
            budget.spend_on_rows(basis.len() * row::weight(&images), basis.width())?;
            basis.swap_rows(rank, least);
            images.swap(rank, least);
            for other in rank + 1..basis.len() {
                let mut times = images[other].div_nearest(&images[rank].abs());
                times.scale(&Int::from(-images[rank].signum()));
                images[other] = &images[other] + &(&times * &images[rank]);
                let (target, source) = basis.pair_mut(other, rank);
                row::add_multiple(target, &times, source);
            }
            if row::is_zero(&images[rank + 1..]) {
                rank += 1;
            }
        }
    }
    basis.truncate(rank);
    Ok(())
}

/// The Gram-Schmidt orthogonalization of a basis, scaled to integers.
struct Reduction {
    /// Entry `k` is the squared volume that the first `k` vectors span.
    volumes: Row,
    /// Entry `[k][j]`, for `j < k`, is the share of the `j`th orthogonal vector in vector `k`, times `volumes[j + 1]`.
    shares: Matrix,
}

impl Reduction {
    /// None if some combination of the vectors changes no form.
    fn new(basis: &Matrix, forms: &Matrix, weights: &[Int], budget: &mut Budget) -> Budgeted<Option<Reduction>> {
        let image = |vector| forms.rows().zip(weights).map(|(form, weight)| &row::dot(form, vector) * weight).collect();
        let images: Vec<Row> = basis.rows().map(image).collect();
        let (mut volumes, mut shares) = (vec![Int::ONE], Matrix::new(basis.len()));
        for k in 0..basis.len() {
            budget.spend_on_rows((k + 1) * volumes[k].weight(), forms.len() + k)?;
            shares.push(&[]);
            for j in 0..=k {
                let mut share = row::dot(&images[k], &images[j]);
                for i in 0..j {
                    share = (&(&volumes[i + 1] * &share) - &(&shares[k][i] * &shares[j][i])).div_floor(&volumes[i]);
                }
                shares[k][j] = share;
            }
            if shares[k][k].is_zero() {
                return Ok(None);
            }
            volumes.push(std::mem::take(&mut shares[k][k]));
        }
        Ok(Some(Reduction { volumes, shares }))
    }

    fn run(mut self, mut basis: Matrix, budget: &mut Budget) -> Budgeted<Matrix> {
        let mut k = 1;
        while k < basis.len() {
            budget.spend_on_rows(basis.len() * self.volumes[k].weight(), basis.width())?;
            self.shorten(&mut basis, k, k - 1);
            let share = &self.shares[k][k - 1];
            let mut swapped = &self.volumes[k - 1] * &self.volumes[k + 1];
            swapped.add_product(share, share);
            let swapped = swapped.div_floor(&self.volumes[k]);
            if Int::compare_products(&swapped, &Int::from(4), &self.volumes[k], &Int::from(3)).is_lt() {
                self.swap(&mut basis, k, swapped);
                k = (k - 1).max(1);
            } else {
                (0..k - 1).rev().for_each(|j| self.shorten(&mut basis, k, j));
                k += 1;
            }
        }
        Ok(basis)
    }

    /// Subtracts from vector `k` the multiple of vector `j` that leaves it shortest.
    fn shorten(&mut self, basis: &mut Matrix, k: usize, j: usize) {
        let times = -&self.shares[k][j].div_nearest(&self.volumes[j + 1]);
        if !times.is_zero() {
            let (target, source) = basis.pair_mut(k, j);
            row::add_multiple(target, &times, source);
            let (target, source) = self.shares.pair_mut(k, j);
            row::add_multiple(&mut target[..j], &times, source);
            target[j].add_product(&times, &self.volumes[j + 1]);
        }
    }

    /// Exchanges vectors `k - 1` and `k`, after which the first `k` span `volume`.
    fn swap(&mut self, basis: &mut Matrix, k: usize, volume: Int) {
        basis.swap_rows(k - 1, k);
        let (early, late) = self.shares.pair_mut(k - 1, k);
        early[..k - 1].swap_with_slice(&mut late[..k - 1]);
        let share = late[k - 1].clone();
        for later in self.shares.rows_mut().skip(k + 1) {
            let old = std::mem::take(&mut later[k]);
            later[k] = (&(&self.volumes[k + 1] * &later[k - 1]) - &(&share * &old)).div_floor(&self.volumes[k]);
            later[k - 1] = (&(&volume * &old) + &(&share * &later[k])).div_floor(&self.volumes[k + 1]);
        }
        self.volumes[k] = volume;
    }
}
