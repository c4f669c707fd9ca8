package io.millrace.catalog;

import io.millrace.columns.Interval;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a job or a replay read, and where it put the rows. It outlives its {@link Change}, since it
 * tells a replay which rows may already hold a rejected event.
 *
 * @param time that of its commit
 * @param inputs its named inputs, and among their hashes that of its source
 * @param spec the job's spec without its secrets, if it had rejects
 */
public record Load(
    String job,
    long time,
    Kind kind,
    Inputs inputs,
    List<Interval> intervals,
    @Nullable String spec) {

  /** The names are part of the format. */
  public enum Kind {
    APPEND,
    /** No earlier row is left in its intervals. */
    REPLACE,
    /** It replaced its intervals, but read their rows beside its other input. */
    COMBINE
  }

  /**
   * What is known of a job once its input is listed.
   *
   * @param source a hash of its input source; two jobs with the same have read the same
   * @param inputs none if it reads only its datasource's own segments
   * @param spec without its secrets
   */
  public record Plan(long source, Inputs inputs, @Nullable String spec) {
    /** For a job that an earlier release planned. */
    public static final Plan UNKNOWN = new Plan(0, Inputs.NONE, null);
  }

  /** The inputs of a load that read these, of these sources. */
  public static Inputs inputsOf(Inputs read, Collection<Long> sources) {
    Set<Long> files = new HashSet<>(read.files());
    files.addAll(sources);
    files.remove(Inputs.UNNAMED);
    return new Inputs(files, read.offsets());
  }

  public boolean replaces() {
    return kind != Kind.APPEND;
  }

  /** Those of a file's inputs that this load has read too. */
  Inputs alsoRead(RejectFile file) {
    return alsoRead(file.whose().source(), file.inputs());
  }

  /** Those of a source's inputs that this load has read too. */
  public Inputs alsoRead(long source, Inputs read) {
    return inputs.files().contains(source) ? read : read.common(inputs);
  }

  /** Whether it replaced data since a file's events were rejected. */
  boolean replacedAfter(RejectFile.Rejecter rejecter) {
    return replaces() && time > rejecter.since() && !job.equals(rejecter.job());
  }
}
