package io.millrace.druid.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Interval;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The attached Druid's Brokers, which have every lookup loaded, whatever its source.
 *
 * @param addresses asked each time that a lookup is read
 * @param credentials a file that holds {@code user:password}
 */
public record Brokers(Supplier<List<URI>> addresses, @Nullable Path credentials) {
  public static final Brokers NONE = new Brokers(List::of, null);

  private static final int CONNECT_MILLIS = 3_000;
  private static final int READ_MILLIS = 20_000;

  /** Takes a lookup's entries. What it throws ends the reading. */
  interface Entries {
    void add(String key, @Nullable String value);
  }

  /** Throws unless it has given every entry. */
  void read(URI broker, String lookup, Entries entries) throws IOException {
    // The JDK's newer client cannot read the trailers of a Broker's reply.
    var call =
        (HttpURLConnection)
            URI.create(broker.toString().replaceFirst("/$", "") + "/druid/v2/")
                .toURL()
                .openConnection();
    try {
      call.setConnectTimeout(CONNECT_MILLIS);
      call.setReadTimeout(READ_MILLIS);
      call.setInstanceFollowRedirects(false);
      call.setDoOutput(true);
      call.setRequestProperty("Content-Type", Encoding.JSON.contentType());
      call.setRequestProperty("Accept", Encoding.JSON.contentType());
      call.setRequestProperty("Connection", "close");
      if (credentials != null) {
        byte[] login = Files.readString(credentials).strip().getBytes(UTF_8);
        call.setRequestProperty(
            "Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
      }
      try (OutputStream out = call.getOutputStream()) {
        out.write(Encoding.JSON.write(scan(lookup)));
      }
      if (call.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new IOException("it answered " + call.getResponseCode() + reason(call));
      }
      try (JsonParser reply = Encoding.JSON.factory().createParser(call.getInputStream())) {
        parse(reply, entries);
      }
    } finally {
      call.disconnect();
    }
  }

  private static Map<String, Object> scan(String lookup) {
    return Map.of(
        "queryType",
        "scan",
        "dataSource",
        Map.of("type", "lookup", "lookup", lookup),
        "intervals",
        List.of(Interval.ETERNITY.toString()),
        "columns",
        List.of("k", "v"),
        "resultFormat",
        "compactedList",
        "batchSize",
        4096);
  }

  private static String reason(HttpURLConnection call) {
    try (InputStream body = call.getErrorStream()) {
      JsonNode message =
          body == null ? null : Encoding.JSON.read(body.readNBytes(4096)).get("errorMessage");
      return message == null ? "" : ": " + message.asText();
    } catch (IOException e) {
      return "";
    }
  }

  /** A Broker that fails midway leaves its list open, which the parser refuses. */
  private static void parse(JsonParser reply, Entries entries) throws IOException {
    if (reply.nextToken() != JsonToken.START_ARRAY) {
      throw new IOException("its answer is no list");
    }
    while (reply.nextToken() != JsonToken.END_ARRAY) {
      JsonNode batch = reply.readValueAsTree();
      if (!batch.path("events").isArray()) {
        throw new IOException("its answer has no rows");
      }
      for (JsonNode row : batch.get("events")) {
        // No lookup finds the null key.
        if (!row.path(0).isNull()) {
          entries.add(row.path(0).asText(), row.path(1).asText(null));
        }
      }
    }
  }
}
