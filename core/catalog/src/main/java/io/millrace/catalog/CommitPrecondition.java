package io.millrace.catalog;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.columns.Interval;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a job's rows depend on in its own datasource. The names are part of the wire format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface CommitPrecondition {
  /** They are the rows of a query between two watermarks. */
  record Pulled(Watermark from, Watermark to) implements CommitPrecondition {}

  /** They include those of these files, which were all that the intervals had. */
  record Reread(List<Interval> intervals, List<String> paths) implements CommitPrecondition {}

  /**
   * They are what a replay made of these rejects.
   *
   * @param read null if an earlier release planned it
   */
  record Replayed(@Nullable List<Read> read) implements CommitPrecondition {}

  /** A {@link Replayable.Portion}, with a hash of the intervals that were barred to it. */
  record Read(String path, Inputs inputs, long barred) {}
}
