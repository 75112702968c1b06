//! The Presburger library, through its public interface.

mod conjunctions;
