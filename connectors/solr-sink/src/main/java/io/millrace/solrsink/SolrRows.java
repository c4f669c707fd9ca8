package io.millrace.solrsink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Json;
import io.millrace.event.Row;
import io.millrace.event.TemporalValue;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import io.millrace.pipeline.RowSink;
import io.millrace.solr.Refusal;
import io.millrace.solr.SolrSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes rows as Solr's documents. */
final class SolrRows implements RowSink {
  private final @Nullable SolrLocator own;
  private final Map<SolrLocator, SolrSink> collections = new LinkedHashMap<>();

  /** The spec's own collection goes before any that a morphline names. */
  SolrRows(@Nullable SolrLocator own) {
    this.own = own;
  }

  @Override
  public void check() throws IOException {
    if (own != null) {
      collection(own).ping();
    }
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) throws IOException {
    Map<Integer, String> refused = new HashMap<>();
    IdentityHashMap<SolrUpdate, Integer> indexes = new IdentityHashMap<>();
    ListMultimap<SolrLocator, SolrUpdate> updates =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (int index = 0; index < rows.size(); index++) {
      Row row = rows.get(index);
      SolrLocator target =
          own == null && row instanceof Row.ForSolr loaded ? loaded.collection() : own;
      if (target == null) {
        refused.put(index, "neither the sink nor a loadSolr names a collection for it");
      } else {
        SolrUpdate update = update(row);
        indexes.put(update, index);
        updates.put(target, update);
      }
    }
    for (SolrLocator target : updates.keySet()) {
      for (Refusal refusal : collection(target).write(updates.get(target))) {
        refused.put(
            requireNonNull(indexes.get(refusal.update())), "Solr refused it: " + refusal.reason());
      }
    }
    return refused;
  }

  /** What a job has loaded can be searched when it ends. */
  @Override
  public void finish() throws IOException {
    for (SolrSink collection : collections.values()) {
      collection.commit();
    }
  }

  private SolrSink collection(SolrLocator locator) {
    return collections.computeIfAbsent(locator, SolrSink::new);
  }

  private static SolrUpdate update(Row row) {
    if (row instanceof Row.ForSolr loaded) {
      return loaded.update();
    }
    if (row instanceof Row.Delete delete) {
      return new SolrUpdate.DeleteById(delete.key());
    }
    if (row instanceof Row.DeleteAll delete) {
      return new SolrUpdate.DeleteByQuery(
          delete.where().entrySet().stream()
              .map(term -> "+" + escaped(term.getKey()) + ":" + escaped(term.getValue()))
              .collect(Collectors.joining(" ")));
    }
    Row.Put put = (Row.Put) row;
    Map<String, List<Object>> fields = new LinkedHashMap<>();
    for (int i = 0; i < put.values().length; i++) {
      Object value = put.values()[i];
      if (value != null) {
        fields.put(
            put.names().get(i),
            (value instanceof List<?> list ? list : List.of(value))
                .stream().filter(Objects::nonNull).map(SolrRows::solrValue).toList());
      }
    }
    return new SolrUpdate.Add(fields, List.of());
  }

  /**
   * Solr would take an object for an order to change the document that it has, so that is sent as
   * text.
   */
  private static Object solrValue(Object value) {
    if (value instanceof Map<?, ?>) {
      return new String(Json.write(value), UTF_8);
    }
    return value instanceof TemporalValue || value instanceof Aggregated ? value.toString() : value;
  }

  /** Each character is written as its code, so that no text is taken for query syntax. */
  private static String escaped(String text) {
    return text.chars().mapToObj(unit -> "\\u%04x".formatted(unit)).collect(Collectors.joining());
  }
}
