package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.chunk.Framing;
import io.millrace.columns.Json;
import io.millrace.event.Envelope;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A message in a datasource's inbox. Its id is the record's key, so that a repeat of it reaches the
 * same partition.
 *
 * @param framing set if it is not in the spec's format
 * @param lane messages that have the same one are parsed in order
 */
public record Delivery(
    @Nullable String id,
    @Nullable Framing framing,
    byte[] body,
    Map<String, String> headers,
    @Nullable Integer lane) {
  private static final String FRAMING = "millrace.framing";

  public Delivery(@Nullable String id, @Nullable Framing framing, byte[] body) {
    this(id, framing, body, Map.of(), null);
  }

  public ProducerRecord<byte[], byte[]> toRecord(String inbox, int partitions) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            inbox,
            lane == null ? null : Math.floorMod(lane, partitions),
            id == null ? null : id.getBytes(UTF_8),
            body);
    Maps.filterKeys(headers, name -> !name.equals(FRAMING))
        .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
    if (framing != null) {
      record.headers().add(FRAMING, Json.write(framing));
    }
    return record;
  }

  public static @Nullable Framing framingOf(Envelope envelope) {
    for (Envelope.Entry header : envelope.headers()) {
      if (header.name().equals(FRAMING)) {
        return Json.read(requireNonNull(header.value()), Framing.class);
      }
    }
    return null;
  }
}
