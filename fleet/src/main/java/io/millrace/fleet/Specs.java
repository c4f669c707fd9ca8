package io.millrace.fleet;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.pipeline.Pipeline;
import java.time.Duration;
import java.util.Collection;

/** The submitted specs, compiled on demand. */
public final class Specs {
  private final Table<Submission> submissions;
  private final LoadingCache<Submission, Pipeline> compiled =
      CacheBuilder.newBuilder()
          .weakKeys()
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(CacheLoader.from(Submission::compile));

  Specs(Table<Submission> submissions) {
    this.submissions = submissions;
  }

  public Collection<Submission> refresh() {
    return submissions.refresh().values();
  }

  /** The same object for as long as the spec is in use and unchanged. */
  public Pipeline pipeline(Submission submission) {
    return compiled.getUnchecked(submission);
  }

  public Pipeline pipeline(PipelineId id) {
    Submission known = submissions.values().get(id.key());
    Submission submission = known != null ? known : submissions.refresh().get(id.key());
    return pipeline(requireNonNull(submission, "the specs topic has no " + id.key()));
  }
}
