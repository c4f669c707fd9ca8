package io.millrace.format.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.InputFile;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record's value, with its key, headers, time and topic as further fields.
 *
 * @param headerEncoding without one, headers are not read
 */
public record KafkaFormat(
    Format payload,
    @Nullable Format key,
    @Nullable Charset headerEncoding,
    String headerPrefix,
    String keyName,
    String timeName,
    String topicName)
    implements Format {
  /** Reads the format {@code kafka}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "kafka";
    }

    @Override
    public Format read(SpecNode spec) {
      SpecNode headers = spec.get("headerFormat");
      headers.get("type").oneOf("string");
      Charset encoding =
          requireNonNullElse(headers.get("encoding").parseIfPresent(Charset::forName), UTF_8);
      SpecNode key = spec.get("keyFormat");
      return new KafkaFormat(
          FormatType.readAny(spec.require("valueFormat")).payload(),
          key.isPresent() ? FormatType.readAny(key).payload() : null,
          headers.isPresent() ? encoding : null,
          spec.get("headerColumnPrefix").text(spec.get("headerLabelPrefix").text("kafka.header.")),
          spec.get("keyColumnName").text("kafka.key"),
          spec.get("timestampColumnName").text("kafka.timestamp"),
          spec.get("topicColumnName").text("kafka.topic"));
    }
  }

  @Override
  public Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return payload.chunks(pipeline, file, start);
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    return payload.decoders(pipeline, event);
  }

  @Override
  public Flatten flatten() {
    return payload.flatten();
  }

  @Override
  public boolean readsEnvelope() {
    return true;
  }
}
