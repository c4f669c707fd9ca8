package io.millrace.columns;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Druid's only numbers are longs and doubles, so an integer past a long keeps its digits as text.
 */
public final class ExactIntegers {
  private ExactIntegers() {}

  /** Whether a long can hold its whole part. The least long is left out, as is NaN. */
  public static boolean fitsLong(double value) {
    return Math.abs(value) < 0x1p63;
  }

  /** A long, or else text. */
  public static Object of(BigInteger whole) {
    return whole.bitLength() < Long.SIZE ? (Object) whole.longValue() : whole.toString();
  }

  /** The same for a decimal type of whole numbers. Any other decimal is a double. */
  public static Object of(BigDecimal exact) {
    return exact.scale() == 0 ? of(exact.toBigInteger()) : (Object) exact.doubleValue();
  }

  /** The parser's current token, which is an integer. */
  public static Object read(JsonParser parser) throws IOException {
    return parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
        ? parser.getText()
        : (Object) parser.getLongValue();
  }

  /** Makes a mapper follow this rule in the untyped values that it reads. */
  @SuppressWarnings("unchecked") // Jackson puts what it gets for a number into a plain Object.
  static SimpleModule reading() {
    return new SimpleModule()
        .addDeserializer(
            (Class<Object>) (Class<?>) Number.class,
            new JsonDeserializer<Object>() {
              @Override
              public Object deserialize(JsonParser parser, DeserializationContext context)
                  throws IOException {
                return parser.isExpectedNumberIntToken()
                    ? read(parser)
                    : (Object) parser.getDoubleValue();
              }
            });
  }

  /** Makes a mapper follow this rule in the decimals that it writes. */
  public static SimpleModule writing() {
    return new SimpleModule()
        .addSerializer(
            BigDecimal.class,
            new JsonSerializer<BigDecimal>() {
              @Override
              public void serialize(BigDecimal exact, JsonGenerator out, SerializerProvider others)
                  throws IOException {
                others.defaultSerializeValue(of(exact), out);
              }
            });
  }
}
