package io.millrace.catalog;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.columns.Interval;
import java.util.List;

/** What a job's rows depend on in its own datasource. The names are part of the wire format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface CommitPrecondition {
  /** They are the rows of a query between two watermarks. */
  record Pulled(Watermark from, Watermark to) implements CommitPrecondition {}

  /** They include those of these files, which were all that the intervals had. */
  record Reread(List<Interval> intervals, List<String> paths) implements CommitPrecondition {}

  /** They are those of replayed rejects, whose events these jobs may have stored. */
  record Replayed(List<Earlier> earlier) implements CommitPrecondition {}

  /** A job, and the intervals in which no other has replaced its rows. */
  record Earlier(String job, List<Interval> intervals) {}
}
