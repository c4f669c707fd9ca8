package io.millrace.ingest;

import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Provenance;
import io.millrace.event.BadEventException;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Decides from the time of a replayed event whether it may already be stored. */
final class ReplacementCheck {
  private final RangeMap<Long, Framing.Replacement> replacements = TreeRangeMap.create();

  ReplacementCheck(List<Framing.Replacement> all) {
    for (Framing.Replacement each : all) {
      replacements.put(each.interval().range(), each);
    }
  }

  /** Says whether to store the event, or throws {@link BadEventException} to reject it again. */
  LongPredicate of(Provenance event) {
    Provenance.Past past = event.past();
    return time -> past == null || isMissing(past, replacements.get(time));
  }

  private static boolean isMissing(Provenance.Past past, Framing.@Nullable Replacement last) {
    Long storedAt = past.storedAt();
    if (last == null || (storedAt != null && last.jobTime() < storedAt)) {
      return storedAt == null;
    }
    // Had it been stored when it came, it would be hidden now, and the new rows may well have it.
    if (past.rejectedAt() < last.jobTime() || (storedAt != null && !last.whole())) {
      throw new BadEventException(
          BadEventException.Kind.REPLACED,
          ("a job has since replaced %s, and its rows may have this event;"
                  + " if they do not, append it with a job of its own")
              .formatted(last.interval()));
    }
    return true;
  }
}
