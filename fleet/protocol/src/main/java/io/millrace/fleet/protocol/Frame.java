package io.millrace.fleet.protocol;

import io.millrace.columns.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A record's value: a format version, the length and JSON of a message, and a binary payload. */
public record Frame(Message message, ByteBuffer payload) {
  /** The {@code max.message.bytes} of the fleet's topics. One row may take half of it. */
  public static final int MAX_BYTES = 8 << 20;

  /** What leaves room for a message, and for Kafka's own headers. */
  public static final int MAX_PAYLOAD_BYTES = MAX_BYTES - (16 << 10);

  private static final byte VERSION = 1;

  /** A buffer that holds the message, positioned where its payload goes. */
  public static ByteBuffer allocate(Message message, int payloadBytes) {
    byte[] json = Json.write(message);
    return ByteBuffer.allocate(1 + Integer.BYTES + json.length + payloadBytes)
        .put(VERSION)
        .putInt(json.length)
        .put(json);
  }

  public static byte[] encode(Message message, byte... payload) {
    return allocate(message, payload.length).put(payload).array();
  }

  /** Throws {@link IllegalArgumentException} if the bytes are not a frame of this version. */
  public static Frame decode(byte @Nullable [] value) {
    if (value == null || value.length < 1 + Integer.BYTES || value[0] != VERSION) {
      throw new IllegalArgumentException("not a record of wire format " + VERSION);
    }
    ByteBuffer in = ByteBuffer.wrap(value).position(1);
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new IllegalArgumentException("the record is cut short");
    }
    byte[] json = new byte[length];
    in.get(json);
    Message message =
        Submission.isOne(json)
            ? Json.read(json, Submission.class).typed()
            : Json.read(json, Message.class);
    return new Frame(message, in.slice());
  }

  public byte[] payloadBytes() {
    return Arrays.copyOfRange(
        payload.array(), payload.arrayOffset(), payload.arrayOffset() + payload.limit());
  }
}
