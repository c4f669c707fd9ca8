package io.millrace.fleet;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The submitted specs, compiled on demand. */
public final class Specs {
  private final Table<Submission> submissions;
  private final Problems problems;
  private final LoadingCache<Submission, Pipeline> compiled =
      CacheBuilder.newBuilder()
          .weakKeys()
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(CacheLoader.from(Submission::compile));

  Specs(Table<Submission> submissions, Problems problems) {
    this.problems = problems;
    this.submissions = submissions;
  }

  public Collection<Submission> refresh() {
    return submissions.refresh().values();
  }

  /** See {@link Table#refreshFully}. */
  void refreshFully() {
    submissions.refreshFully();
  }

  /** See {@link Table#recent}. */
  public Collection<Submission> recent(Duration period) {
    return submissions.recent(period).values();
  }

  /** The streams that should be running. A spec that no longer compiles stops only its own. */
  public List<Submission> activeStreams() {
    List<Submission> streams = new ArrayList<>();
    for (Submission each : refresh()) {
      if (each.id().isJob()) {
        continue;
      }
      String subject = "spec of " + each.id().datasource();
      try {
        if (!each.suspended()) {
          var unused = pipeline(each);
          streams.add(each);
        }
        problems.clear(subject);
      } catch (UncheckedExecutionException e) {
        problems.report(subject, "refused: " + Problems.describe(e));
      }
    }
    return streams;
  }

  /** One that an earlier release accepted may not. */
  public boolean compiles(Submission submission) {
    try {
      var unused = pipeline(submission);
      return true;
    } catch (UncheckedExecutionException e) {
      return false;
    }
  }

  public Source source(Submission submission) {
    return pipeline(submission).source();
  }

  /** A pipeline's submission as of the last refresh. */
  public @Nullable Submission known(PipelineId id) {
    return submissions.values().get(id.key());
  }

  /** Whether a pipeline has a submission, as no chore does. */
  public boolean has(PipelineId id) {
    return known(id) != null || submissions.refresh().containsKey(id.key());
  }

  /** The same object for as long as the spec is in use and unchanged. */
  public Pipeline pipeline(Submission submission) {
    return compiled.getUnchecked(submission);
  }

  public Pipeline pipeline(PipelineId id) {
    return pipeline(submission(id));
  }

  public Submission submission(PipelineId id) {
    Submission known = known(id);
    return requireNonNull(
        known != null ? known : submissions.refresh().get(id.key()),
        "the specs topic has no " + id.key());
  }
}
