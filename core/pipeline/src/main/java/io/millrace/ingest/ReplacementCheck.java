package io.millrace.ingest;

import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.millrace.format.BadEventException;
import io.millrace.format.Framing;
import io.millrace.format.Provenance;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Keeps a replayed event out of an interval that was replaced after the event came. Had it been
 * stored then, it would be hidden now, and the new rows may well have it.
 */
final class ReplacementCheck {
  private final RangeMap<Long, Framing.Replacement> replacements = TreeRangeMap.create();

  ReplacementCheck(List<Framing.Replacement> all) {
    for (Framing.Replacement each : all) {
      replacements.put(each.interval().range(), each);
    }
  }

  /** Takes the time of the event, and throws {@link BadEventException} to reject it again. */
  LongConsumer of(Provenance event) {
    Long came = event.firstRejectedAt();
    return time -> {
      Framing.Replacement replacement = replacements.get(time);
      if (replacement != null && came != null && came < replacement.jobTime()) {
        throw new BadEventException(
            BadEventException.Kind.REPLACED,
            "a job has since replaced %s, and may have stored this event"
                .formatted(replacement.interval()));
      }
    };
  }
}
