package io.millrace.solr;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes updates as Solr's JSON commands, which it applies in the order written. */
final class UpdateJson {
  static final ObjectMapper MAPPER = new ObjectMapper();

  private UpdateJson() {}

  static byte[] of(List<SolrUpdate> updates) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = MAPPER.createGenerator(bytes)) {
      json.writeStartObject();
      for (SolrUpdate update : updates) {
        json.writeObjectFieldStart(update instanceof SolrUpdate.Add ? "add" : "delete");
        if (update instanceof SolrUpdate.Add add) {
          json.writeFieldName("doc");
          document(json, add);
        } else if (update instanceof SolrUpdate.DeleteById delete) {
          json.writeStringField("id", delete.id());
        } else if (update instanceof SolrUpdate.DeleteByQuery delete) {
          json.writeStringField("query", delete.query());
        }
        json.writeEndObject();
      }
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private static void document(JsonGenerator json, SolrUpdate.Add add) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, List<Object>> field : add.fields().entrySet()) {
      json.writeFieldName(field.getKey());
      value(json, field.getValue().size() == 1 ? field.getValue().get(0) : field.getValue());
    }
    if (!add.children().isEmpty()) {
      json.writeArrayFieldStart("_childDocuments_");
      for (SolrUpdate.Add child : add.children()) {
        document(json, child);
      }
      json.writeEndArray();
    }
    json.writeEndObject();
  }

  @SuppressWarnings("JavaUtilDate")
  private static void value(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value instanceof Collection<?> values) {
      json.writeStartArray();
      for (Object each : values) {
        value(json, each);
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> operations) {
      json.writeStartObject();
      for (Map.Entry<?, ?> operation : operations.entrySet()) {
        json.writeFieldName(String.valueOf(operation.getKey()));
        value(json, operation.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof Date date) {
      json.writeString(Instant.ofEpochMilli(date.getTime()).toString());
    } else if (value == null
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof byte[]) {
      json.writeObject(value);
    } else {
      json.writeString(value.toString());
    }
  }
}
