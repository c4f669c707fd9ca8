package io.millrace.fleet.client;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Faults;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The submitted specs, compiled on demand. */
public final class Specs {
  private final Table<StoredSpec> table;
  private final Problems problems;
  private final LoadingCache<StoredSpec, Pipeline> compiled;

  public Specs(Table<StoredSpec> table, Problems problems, Plugins plugins) {
    compiled =
        CacheBuilder.newBuilder()
            .weakKeys()
            .expireAfterAccess(Duration.ofMinutes(10))
            .build(CacheLoader.from(spec -> compile(spec, plugins)));
    this.problems = problems;
    this.table = table;
  }

  /** An error is the spec's own, and reaches callers as any other refusal of it does. */
  private static Pipeline compile(StoredSpec spec, Plugins plugins) {
    try {
      return spec.compile(plugins);
    } catch (Error e) {
      Faults.rethrowUnlessOwn(e);
      throw new IllegalArgumentException(e);
    }
  }

  public Collection<StoredSpec> refresh() {
    return table.refresh().values();
  }

  /** See {@link Table#refreshFully}. */
  public void refreshFully() {
    table.refreshFully();
  }

  /** See {@link Table#recent}. */
  public Collection<StoredSpec> recent(Duration period) {
    return table.recent(period).values();
  }

  /** Every stream now, whatever its state. */
  public List<StreamSpec> streams() {
    return streamsOf(refresh());
  }

  public static List<StreamSpec> streamsOf(Collection<StoredSpec> specs) {
    return specs.stream().filter(StreamSpec.class::isInstance).map(StreamSpec.class::cast).toList();
  }

  /** A datasource's stream as of the last refresh. */
  public Optional<StreamSpec> knownStream(String datasource) {
    return Optional.ofNullable((StreamSpec) known(PipelineId.stream(datasource)));
  }

  /** A datasource's stream now. */
  public Optional<StreamSpec> stream(String datasource) {
    refresh();
    return knownStream(datasource);
  }

  /** The streams that should be running. A spec that no longer compiles stops only its own. */
  public List<StreamSpec> activeStreams() {
    return activeAmong(refresh());
  }

  /** The same for a timer. See {@link Table#recent}. */
  public List<StreamSpec> activeStreams(Duration period) {
    return activeAmong(recent(period));
  }

  private List<StreamSpec> activeAmong(Collection<StoredSpec> specs) {
    List<StreamSpec> streams = new ArrayList<>();
    for (StreamSpec each : streamsOf(specs)) {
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
  public boolean compiles(StoredSpec spec) {
    try {
      var unused = pipeline(spec);
      return true;
    } catch (UncheckedExecutionException e) {
      return false;
    }
  }

  public Source source(StoredSpec spec) {
    return pipeline(spec).source();
  }

  /** A pipeline's spec as of the last refresh. */
  public @Nullable StoredSpec known(PipelineId id) {
    return table.values().get(id.key());
  }

  /** The same object for as long as the spec is in use and unchanged. */
  public Pipeline pipeline(StoredSpec spec) {
    return compiled.getUnchecked(spec);
  }

  public Pipeline pipeline(Reading reading) {
    PipelineId job = reading.job();
    if (reading.recalled() != null) {
      return pipeline(new JobSpec.Replay(job, reading.recalled(), get(job).baseDir(), 0, 0, null));
    }
    return reading.spec().equals(job) ? pipeline(job) : pipeline(reading.spec()).replaying();
  }

  public Pipeline pipeline(PipelineId id) {
    return pipeline(get(id));
  }

  public StoredSpec get(PipelineId id) {
    StoredSpec known = known(id);
    return requireNonNull(
        known != null ? known : table.refresh().get(id.key()),
        "the specs topic has no " + id.key());
  }
}
