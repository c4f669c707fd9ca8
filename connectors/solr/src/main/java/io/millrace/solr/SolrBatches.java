package io.millrace.solr;

import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Gathers what {@code loadSolr} gives into batches, for each locator. For one thread at a time. */
public final class SolrBatches {
  private record Pending(SolrSink sink, List<SolrUpdate> updates) {}

  private final Map<SolrLocator, Pending> byLocator = new LinkedHashMap<>();
  private final Consumer<Refusal> refusals;

  public SolrBatches(Consumer<Refusal> refusals) {
    this.refusals = refusals;
  }

  /** Sends the batch if it is full. After an exception it is kept, this update included. */
  public void add(SolrLocator target, SolrUpdate update) throws IOException {
    Pending pending =
        byLocator.computeIfAbsent(
            target, locator -> new Pending(new SolrSink(locator), new ArrayList<>()));
    pending.updates().add(update);
    if (pending.updates().size() >= target.batchSize()) {
      send(pending);
    }
  }

  public void flush() throws IOException {
    for (Pending pending : byLocator.values()) {
      send(pending);
    }
  }

  private void send(Pending pending) throws IOException {
    List<Refusal> refused = pending.sink().write(pending.updates());
    pending.updates().clear();
    refused.forEach(refusals);
  }
}
