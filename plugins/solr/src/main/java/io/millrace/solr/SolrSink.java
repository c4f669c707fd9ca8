package io.millrace.solr;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrSchema;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One collection. An {@link IOException} means that Solr is down or set up wrongly, and that the
 * same call can be made again. For one thread at a time, which is what keeps updates in order.
 */
public final class SolrSink {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(2);
  private static final int FORWARD_RETRY_PAUSE_MILLIS = 500;
  private static final int OK = 200;
  private static final int NOT_FOUND = 404;

  /** A bad document, a version conflict, and a request that is too large. */
  private static final Set<Integer> REFUSED = Set.of(400, 409, 413);

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(CONNECT_TIMEOUT)
          .build();

  private final SolrLocator locator;
  private @Nullable URI address;

  /** Contacts nothing yet. */
  public SolrSink(SolrLocator locator) {
    this.locator = locator;
  }

  public SolrSchema schema() throws IOException {
    JsonNode schema =
        UpdateJson.MAPPER.readTree(require(send("schema?wt=json", null)).body()).path("schema");
    return new SolrSchema(
        schema.path("uniqueKey").textValue(),
        Set.copyOf(schema.path("fields").findValuesAsText("name")),
        schema.path("dynamicFields").findValuesAsText("name"));
  }

  /**
   * Applies the updates in order, and returns those that Solr refused; all others have arrived.
   * When they become searchable is up to Solr's own commit settings.
   */
  public List<Refusal> write(List<SolrUpdate> updates) throws IOException {
    List<Refusal> refusals = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= updates.size(); end++) {
      if (end == updates.size()
          || end - start == locator.batchSize()
          || goesAlone(updates.get(end - 1))
          || goesAlone(updates.get(end))) {
        writeBatch(updates.subList(start, end), refusals);
        start = end;
      }
    }
    return refusals;
  }

  /** Fails unless the collection takes updates. */
  public void ping() throws IOException {
    require(update(List.of()));
  }

  /** Makes all that has arrived searchable. */
  public void commit() throws IOException {
    require(send("update?wt=json&commit=true", UpdateJson.of(List.of())));
  }

  /** Finding a refused update repeats its batch-mates, which these must not be. */
  private static boolean goesAlone(SolrUpdate update) {
    return update instanceof SolrUpdate.DeleteByQuery
        || (update instanceof SolrUpdate.Add add
            && (add.fields().containsKey("_version_")
                || add.fields().values().stream()
                    .flatMap(List::stream)
                    .anyMatch(Map.class::isInstance)));
  }

  /** Solr does not say which updates of a refused batch it took, so each half is sent again. */
  private void writeBatch(List<SolrUpdate> batch, List<Refusal> refusals) throws IOException {
    HttpResponse<String> response = update(batch);
    if (!REFUSED.contains(response.statusCode())) {
      if (mayHaveDropped(require(response)) && batch.size() > 1) {
        writeAgain(batch);
      }
    } else if (batch.size() > 1) {
      writeBatch(batch.subList(0, batch.size() / 2), refusals);
      writeBatch(batch.subList(batch.size() / 2, batch.size()), refusals);
    } else {
      // A server that refuses even an empty batch has no quarrel with the document.
      ping();
      refusals.add(new Refusal(batch.get(0), reason(response)));
    }
  }

  /**
   * A SolrCloud node streams updates on to the other shards. If a stream fails, it pauses, repeats
   * only the first update, and reports success. That pause is the only sign.
   */
  private static boolean mayHaveDropped(HttpResponse<String> response) throws IOException {
    JsonNode header = UpdateJson.MAPPER.readTree(response.body()).path("responseHeader");
    boolean isCloud = header.has("rf");
    return isCloud && header.path("QTime").asLong() >= FORWARD_RETRY_PAUSE_MILLIS;
  }

  /** Leaves out the documents whose key Solr makes up, which it would store twice. */
  private void writeAgain(List<SolrUpdate> batch) throws IOException {
    String key = Strings.nullToEmpty(schema().uniqueKey());
    List<SolrUpdate> repeatable =
        batch.stream()
            .filter(each -> !(each instanceof SolrUpdate.Add add) || add.fields().containsKey(key))
            .toList();
    require(update(repeatable));
  }

  private HttpResponse<String> update(List<SolrUpdate> batch) throws IOException {
    return send("update?wt=json", UpdateJson.of(batch));
  }

  private HttpResponse<String> send(String path, byte @Nullable [] body) throws IOException {
    URI collection = address != null ? address : SolrAddress.of(locator);
    // Forgotten until it has answered, so that the next try may find another node.
    address = null;
    URI target = URI.create(collection.resolve(path).toString().replaceFirst("//[^/]*@", "//"));
    HttpRequest.Builder request = HttpRequest.newBuilder(target).timeout(REQUEST_TIMEOUT);
    if (collection.getUserInfo() != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(collection.getUserInfo().getBytes(UTF_8)));
    }
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    }
    try {
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      address =
          response.statusCode() == OK || REFUSED.contains(response.statusCode())
              ? collection
              : null;
      return response;
    } catch (IOException e) {
      throw new IOException("cannot reach Solr at " + target.getAuthority() + ": " + e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static HttpResponse<String> require(HttpResponse<String> response) throws IOException {
    if (response.statusCode() != OK) {
      throw new IOException(response.uri() + " answered " + reason(response));
    }
    return response;
  }

  private static String reason(HttpResponse<String> response) throws IOException {
    boolean isJson = response.headers().firstValue("Content-Type").orElse("").contains("json");
    String message =
        isJson ? UpdateJson.MAPPER.readTree(response.body()).at("/error/msg").asText() : "";
    // A node that has passed the update on puts the other's own words last.
    String cause = message.lines().reduce((first, last) -> last).orElse("");
    return "HTTP "
        + response.statusCode()
        + (response.statusCode() == NOT_FOUND ? ", as if it had no such collection" : "")
        + (cause.isEmpty() ? "" : ": " + cause);
  }
}
