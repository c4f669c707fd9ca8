package io.millrace.pipeline;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where events come from. A job's source is a {@link FileStore} or a {@code BatchSource}, and any
 * connector can add one. A stream's is one of the few {@link Endless} kinds that the fleet runs.
 */
public interface Source {
  /** What its splits hold. */
  enum Content {
    /** Bytes in the spec's {@code inputFormat}. */
    BYTES,
    /** Rows that a {@code RowWriter} made, so the spec needs no format. */
    ROWS,
    /** Rows of cells, as HBase has them. */
    CELLS
  }

  default Content content() {
    return Content.BYTES;
  }

  /** What one job reads of it. */
  default Source once() {
    return this;
  }

  /** Whether a job reads only what is new since the last, which the catalog remembers. */
  default boolean isIncremental() {
    return false;
  }

  /** The datasource whose stored rows it reads, if any. */
  default @Nullable String datasource() {
    return null;
  }

  /** The sources that are read one after another to make this one. */
  default List<Source> parts() {
    return List.of(this);
  }

  /** A source that never ends. */
  sealed interface Endless extends Source {
    /** What a supervisor's status calls its stream. */
    default String name() {
      return Ascii.toLowerCase(getClass().getSimpleName());
    }

    /** For a message, such as "the Kafka topic levels". */
    String description();
  }

  /**
   * A Kafka topic, or every topic whose whole name matches a pattern.
   *
   * @param servers empty for the fleet's own cluster
   * @param properties what a client needs to reach another cluster
   * @param fromEarliest applies only the first time that a topic is read
   */
  record Kafka(
      String topics,
      boolean isPattern,
      String servers,
      Map<String, Secret> properties,
      boolean fromEarliest)
      implements Endless {
    @Override
    public String name() {
      return topics;
    }

    @Override
    public String description() {
      return "the Kafka topic " + topics;
    }

    public boolean reads(String topic) {
      return isPattern ? topic.matches(topics) : topic.equals(topics);
    }
  }

  /** Messages that are handed over once, and may be handed over again under the same id. */
  sealed interface Delivered extends Endless {
    /** How long an id is remembered, at least. */
    Duration idWindow();
  }

  /** Events that are posted over HTTP, under the datasource's name or this other one. */
  record Push(@Nullable String serviceName, Duration idWindow) implements Delivered {
    @Override
    public String description() {
      return "HTTP pushes";
    }
  }

  /**
   * A RabbitMQ queue, which is made if there is none and bound to the exchange if one is named.
   *
   * @param uri an {@code amqp} or {@code amqps} address with the virtual host
   */
  record Rabbit(
      Secret uri,
      @Nullable Login login,
      String queue,
      boolean durable,
      @Nullable String exchange,
      String routingKey,
      int prefetch,
      Duration idWindow)
      implements Delivered {
    @Override
    public String name() {
      return queue;
    }

    @Override
    public String description() {
      return "the RabbitMQ queue " + queue;
    }
  }

  /** Flume's Avro RPC, on a port of each connector. An event has an id if it has that header. */
  record Flume(int port, @Nullable String idHeader, Duration idWindow) implements Delivered {
    @Override
    public String description() {
      return "Flume on port " + port;
    }
  }

  /**
   * The rows of some tables that change, as their servers post them. Reading a row twice does no
   * harm, so they have no ids.
   */
  record Replication(Source once, String description) implements Delivered {
    @Override
    public Duration idWindow() {
      return Duration.ZERO;
    }
  }

  /** An incremental query that is run again and again. */
  record Pulls(Source once, Duration period) implements Endless {
    @Override
    public String name() {
      return "sql";
    }

    @Override
    public String description() {
      return "SQL pulls";
    }
  }

  /** The datasource's own rejected events. */
  record Rejects() implements Source {}
}
