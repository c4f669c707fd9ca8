package io.millrace.query.output;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole result as one object. It is left unfinished if no columns come, or a row fails. */
final class JsonPrinter implements Printer {
  private final JsonGenerator json;
  private boolean begun;

  JsonPrinter(OutputStream out) throws IOException {
    json = JsonLinesPrinter.generator(out);
  }

  @Override
  public void begin(List<String> names, List<String> types) throws IOException {
    begun = true;
    json.writeStartObject();
    json.writeFieldName("columns");
    JsonLinesPrinter.write(json, names);
    json.writeFieldName("types");
    JsonLinesPrinter.write(json, types);
    json.writeArrayFieldStart("rows");
  }

  @Override
  public void print(List<String> names, @Nullable Object[] values) throws IOException {
    JsonLinesPrinter.write(json, values);
  }

  @Override
  public void close() throws IOException {
    if (begun) {
      json.writeEndArray();
      json.writeEndObject();
      json.writeRaw('\n');
    }
    json.flush();
  }
}
