package io.millrace.format.kafka;

import com.google.common.collect.Lists;
import io.millrace.chunk.Decoders;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Envelope;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Flatten;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds a record's key, headers, time and topic to its event. The payload's own fields come first.
 */
public final class EnvelopeReader implements Decoder.Listener {
  private final KafkaFormat format;
  private final Event event;
  private final Event keyEvent;
  private final @Nullable Decoders keyDecoders;
  private byte[] keyBytes = {};
  private @Nullable Decoder keyDecoder;
  private @Nullable Object key;
  private boolean keyRead;

  public EnvelopeReader(Pipeline pipeline, KafkaFormat format, Event event) {
    this.format = format;
    this.event = event;
    Format keyFormat = format.key();
    keyEvent =
        new Event(
            List.of(),
            name -> true,
            keyFormat == null ? Flatten.NONE : keyFormat.flatten(),
            pipeline.tuning().limits().columns());
    keyDecoders = keyFormat == null ? null : keyFormat.decoders(pipeline, keyEvent);
  }

  /** Empties the event, for a record that has no value. */
  public void clearEvent() {
    event.clear();
  }

  public void supply(Envelope envelope) {
    if (format.headerEncoding() != null) {
      // Of several headers with one name, the last counts.
      for (Envelope.Entry header : Lists.reverse(envelope.headers())) {
        byte[] value = header.value();
        event.supply(
            format.headerPrefix() + header.name(),
            value == null ? null : new String(value, format.headerEncoding()));
      }
    }
    event.supply(format.timeName(), envelope.timestamp());
    event.supply(format.topicName(), envelope.topic());
    if (keyDecoders != null && envelope.key() != null) {
      event.supply(format.keyName(), readKey(keyDecoders, envelope.key()));
    }
  }

  /** As in Druid, a key is the first field of its first event. */
  @Override
  public void onEvent(int from, int to) {
    keyEvent.finish();
    if (!keyRead) {
      key =
          keyEvent.discovered().stream()
              .map(Field::value)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      keyRead = true;
    }
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    keyDecoder = null;
    throw new BadEventException(
        reason.kind(), format.keyName(), "the record's key cannot be read: " + reason.reason());
  }

  private @Nullable Object readKey(Decoders decoders, byte[] bytes) {
    Decoder decoder = keyDecoder;
    if (decoder == null || keyBytes.length < bytes.length) {
      keyBytes = new byte[2 * bytes.length];
      keyEvent.forgetDiscovered();
      decoder = decoders.open(keyBytes, null, null, this);
      keyDecoder = decoder;
    }
    System.arraycopy(bytes, 0, keyBytes, 0, bytes.length);
    key = null;
    keyRead = false;
    decoder.decode(0, bytes.length);
    return key;
  }
}
