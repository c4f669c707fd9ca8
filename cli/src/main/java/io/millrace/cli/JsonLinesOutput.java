package io.millrace.cli;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One JSON object for each row. */
final class JsonLinesOutput implements RowOutput {
  private final JsonGenerator json;
  private long lastTime;
  private String lastTimeText = Interval.iso(0);

  JsonLinesOutput(OutputStream out) throws IOException {
    json = generator(out);
  }

  static JsonGenerator generator(OutputStream out) throws IOException {
    return new JsonFactoryBuilder()
        .rootValueSeparator("")
        .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
        .build()
        .createGenerator(out);
  }

  @Override
  public void print(long time, List<String> names, @Nullable Object[] values) {
    if (time != lastTime) {
      lastTime = time;
      lastTimeText = Interval.iso(time);
    }
    try {
      json.writeStartObject();
      json.writeStringField(Schema.TIME_NAME, lastTimeText);
      for (int i = 0; i < values.length; i++) {
        json.writeFieldName(names.get(i));
        write(values[i]);
      }
      json.writeEndObject();
      json.writeRaw('\n');
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      json.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void write(@Nullable Object value) throws IOException {
    if (value instanceof Object[] array) {
      write(Arrays.asList(array));
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        write(element);
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        json.writeFieldName(member.getKey().toString());
        write(member.getValue());
      }
      json.writeEndObject();
    } else {
      json.writeObject(value);
    }
  }

  static RuntimeException failure(IOException cause) {
    return "Broken pipe".equals(cause.getMessage())
        ? new ClosedException()
        : new UncheckedIOException(cause);
  }
}
