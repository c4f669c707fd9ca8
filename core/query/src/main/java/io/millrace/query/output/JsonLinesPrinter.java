package io.millrace.query.output;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One JSON object for each row. */
public final class JsonLinesPrinter implements Printer {
  private final JsonGenerator json;
  private List<String> lastNames = List.of();
  private SerializedString[] keys = {};

  JsonLinesPrinter(OutputStream out) throws IOException {
    json = generator(out);
  }

  public static JsonGenerator generator(OutputStream out) throws IOException {
    return new JsonFactoryBuilder()
        .rootValueSeparator("")
        .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
        .build()
        .createGenerator(out);
  }

  @Override
  public void print(List<String> names, @Nullable Object[] values) throws IOException {
    if (!names.equals(lastNames)) {
      lastNames = names;
      keys = names.stream().map(SerializedString::new).toArray(SerializedString[]::new);
    }
    json.writeStartObject();
    for (int i = 0; i < values.length; i++) {
      json.writeFieldName(keys[i]);
      write(json, values[i]);
    }
    json.writeEndObject();
    json.writeRaw('\n');
  }

  @Override
  public void close() throws IOException {
    json.flush();
  }

  static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Object[] array) {
      write(json, Arrays.asList(array));
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        json.writeFieldName(member.getKey().toString());
        write(json, member.getValue());
      }
      json.writeEndObject();
    } else {
      json.writeObject(value);
    }
  }
}
