use super::*;

rule! {
    /// `POINT_COUNTS` differs from the tables, or is given twice.
    ///
    /// Readers size their tables by it. A file that was cut short shows up here. Too high a count
    /// for a table that nothing draws from is only a note.
    "wrong-count", Error,
    bad: "
        I
        800
        OBJ
        POINT_COUNTS 2 0 0 0
        VT 0 0 0 0 1 0 0 0",
    good: "
        I
        800
        OBJ
        POINT_COUNTS 1 0 0 0
        VT 0 0 0 0 1 0 0 0",
    Fault(FaultKind::WrongCount), Fault(FaultKind::UnusedCount),
}
