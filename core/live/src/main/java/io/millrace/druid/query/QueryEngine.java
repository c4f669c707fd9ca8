package io.millrace.druid.query;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs Druid's native queries on live rows. Until the first one, it has no threads or buffers and
 * loads none of Druid's classes. Its callers bound how many queries run at once.
 */
public final class QueryEngine implements AutoCloseable {
  private final Path scratch;
  private final Brokers brokers;
  private final Clock clock;
  private final Set<Answer> running = ConcurrentHashMap.newKeySet();
  private @Nullable Parts parts;

  private record Parts(QueryReader reader, Processing processing, Lookups lookups) {}

  /**
   * Makes an engine.
   *
   * @param scratch a folder of its own, which it empties, for group-bys that outgrow memory
   * @param brokers where lookups come from
   */
  public QueryEngine(Path scratch, Brokers brokers, Clock clock) {
    this.scratch = scratch;
    this.brokers = brokers;
    this.clock = clock;
  }

  /**
   * Reads a query, and takes the rows of the segments that it names. Nothing is computed yet.
   *
   * @throws QueryFailure if it cannot be run
   */
  public Answer open(byte[] query, Encoding encoding, SegmentFinder finder) {
    try {
      Parts loaded = parts();
      QueryReader.Read read = loaded.reader.read(query, encoding);
      Answer answer =
          new Answer(read, Targets.find(read.query(), finder), loaded.processing, running::remove);
      running.add(answer);
      return answer;
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      throw Failures.of(e);
    }
  }

  /** Stops every query with this id. An unknown id is no error. */
  public void cancel(String queryId) {
    running.stream()
        .filter(answer -> answer.queryId().equals(queryId))
        .forEach(answer -> answer.stop(QueryFailure.cancelled()));
  }

  private synchronized Parts parts() throws IOException {
    if (parts == null) {
      Lookups lookups = new Lookups(brokers, clock);
      parts = new Parts(new QueryReader(lookups), new Processing(scratch), lookups);
    }
    return parts;
  }

  @Override
  public synchronized void close() {
    running.forEach(answer -> answer.stop(QueryFailure.cancelled()));
    if (parts != null) {
      parts.processing.close();
      parts.lookups.close();
    }
  }
}
