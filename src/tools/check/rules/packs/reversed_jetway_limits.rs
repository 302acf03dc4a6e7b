use super::*;
use crate::formats::sam::{JetwayModel, Sam};

rule! {
    /// A jetway in `sam.xml` has a least angle or extent that is greater than its most.
    ///
    /// No position is within such limits, so SAM cannot dock it properly.
    "reversed-jetway-limits", Warning,
    bad: "
        TRIS 0 3
        --- sam.xml
        <scenery><jetways><jetway name='A1' minRot2='0' maxRot2='-88'/></jetways></scenery>",
    good: "
        --- sam.xml
        <scenery><jetways><jetway name='A1' minRot2='-88' maxRot2='0'/></jetways></scenery>",
    Sam(check),
}

fn check(sam: &Sam, findings: &mut Findings<'_>) {
    for jetway in &sam.jetways {
        let Some(model) = jetway.model else { continue };
        for (joint, [least, most]) in JetwayModel::JOINTS.iter().zip(model.limits) {
            if least > most {
                let message = format!(
                    "the jetway {} has `min{joint}` {least} and `max{joint}` {most}",
                    quote(&jetway.name)
                );
                findings.add(LineColumn(jetway.line, 0), message).help("swap them");
            }
        }
    }
}
