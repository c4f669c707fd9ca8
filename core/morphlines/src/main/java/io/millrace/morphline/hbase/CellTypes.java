package io.millrace.morphline.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.ngdata.hbaseindexer.parse.ByteArrayValueMapper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Decodes the binary forms that HBase's {@code Bytes} class writes. */
public final class CellTypes {
  private CellTypes() {}

  /** The mapper of a built-in type. It throws for a cell of the wrong length. */
  public static Optional<ByteArrayValueMapper> named(String type) {
    return Optional.ofNullable(
        switch (Ascii.toLowerCase(type)) {
          case "byte[]" -> bytes -> List.of(bytes);
          case "string" -> bytes -> List.of(new String(bytes, UTF_8));
          case "int" -> fixed(type, Integer.BYTES, ByteBuffer::getInt);
          case "long" -> fixed(type, Long.BYTES, ByteBuffer::getLong);
          case "short" -> fixed(type, Short.BYTES, ByteBuffer::getShort);
          case "float" -> fixed(type, Float.BYTES, ByteBuffer::getFloat);
          case "double" -> fixed(type, Double.BYTES, ByteBuffer::getDouble);
          case "boolean" -> fixed(type, 1, buffer -> buffer.get() != 0);
          case "bigdecimal" -> CellTypes::decimal;
          default -> (ByteArrayValueMapper) null;
        });
  }

  private static ByteArrayValueMapper fixed(
      String type, int length, Function<ByteBuffer, Object> decoder) {
    return bytes -> {
      if (bytes.length != length) {
        throw new IllegalArgumentException(
            "a cell of type " + type + " has " + length + " bytes, not " + bytes.length);
      }
      return List.of(decoder.apply(ByteBuffer.wrap(bytes)));
    };
  }

  /** The scale, and then the unscaled value. */
  private static List<BigDecimal> decimal(byte[] bytes) {
    if (bytes.length <= Integer.BYTES) {
      throw new IllegalArgumentException(
          "a cell of type bigdecimal has at least 5 bytes, not " + bytes.length);
    }
    return List.of(
        new BigDecimal(
            new BigInteger(bytes, Integer.BYTES, bytes.length - Integer.BYTES),
            ByteBuffer.wrap(bytes).getInt()));
  }
}
