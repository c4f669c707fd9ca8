package io.millrace.fleet.admin;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Accepts specs on one sender's behalf. Refusals are {@link SpecException}s. */
public final class Submitter {
  private final SpecReader reader;
  private final StreamSubmitter streams;
  private final TaskSubmitter tasks;

  public Submitter(SpecReader reader, StreamSubmitter streams, TaskSubmitter tasks) {
    this.reader = reader;
    this.streams = streams;
    this.tasks = tasks;
  }

  /** An accepted spec. */
  public record Accepted(PipelineId id, List<String> warnings) {}

  /** One spec, with its morphline checked. */
  public CompiledSpec read(String text) {
    return reader.read(text);
  }

  /** Starts each stream that the text has a spec for, or changes its spec. */
  public List<Accepted> streams(String text, @Nullable String specFile) {
    return streams.submit(reader.readAll(text), reader, specFile);
  }

  /** Starts a stream again from a spec that was stored, perhaps by laxer rules. */
  public Accepted restore(String text) {
    return streams.submit(List.of(reader.readStored(text)), reader, null).get(0);
  }

  /** Starts any task: a batch job, a compaction or a kill. */
  public Accepted task(String text) {
    return task(text, null);
  }

  /** The same, if something still holds at the moment that it starts. */
  public Accepted task(String text, @Nullable Precondition precondition) {
    return tasks.task(reader, text, precondition);
  }

  /** Starts a task that commits an update. */
  public PipelineId update(String type, String datasource, CatalogUpdate update) {
    return tasks.update(type, datasource, update);
  }

  /**
   * Starts a batch job.
   *
   * @param files if there are any, they replace the spec's input
   * @param attached whether the job should end if this process does
   */
  public Accepted job(String text, List<Path> files, boolean attached) {
    return tasks.job(reader, text, files, attached, null);
  }

  /**
   * Starts a job that reads a datasource's rejects, each by the spec of the stream or job that
   * rejected it. A mended spec takes the place of the one that it mends.
   */
  public Accepted replay(String datasource, @Nullable String text) {
    return tasks.replay(reader, datasource, text);
  }
}
