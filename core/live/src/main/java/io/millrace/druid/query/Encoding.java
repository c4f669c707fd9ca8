package io.millrace.druid.query;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.smile.SmileFactory;
import com.fasterxml.jackson.dataformat.smile.SmileGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The two ways in which Druid's servers write to each other. */
public enum Encoding {
  JSON("application/json", new JsonFactory()),
  SMILE(
      "application/x-jackson-smile",
      SmileFactory.builder().disable(SmileGenerator.Feature.ENCODE_BINARY_AS_7BIT).build());

  private final String contentType;

  @SuppressWarnings("ImmutableEnumChecker") // It is never configured again.
  private final ObjectMapper mapper;

  Encoding(String contentType, JsonFactory factory) {
    this.contentType = contentType;
    this.mapper = new ObjectMapper(factory);
  }

  /** As in Druid, all that does not name Smile is JSON. */
  public static Encoding of(@Nullable String contentType) {
    return contentType != null && contentType.contains("smile") ? SMILE : JSON;
  }

  public String contentType() {
    return contentType;
  }

  /** Writes records, lists, maps and trees. */
  public byte[] write(Object value) {
    try {
      return mapper.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public JsonNode read(byte[] bytes) throws IOException {
    return mapper.readTree(bytes);
  }

  JsonFactory factory() {
    return mapper.getFactory();
  }
}
