package io.millrace.morphline.solr;

import org.jspecify.annotations.Nullable;

/** A config's {@code solrLocator}. A host that has a Solr of its own may ignore the addresses. */
public record SolrLocator(
    @Nullable String collection, @Nullable String zkHost, @Nullable String solrUrl, int batchSize) {
  /** An address may hold a password. */
  @Override
  public String toString() {
    return "SolrLocator[" + collection + "]";
  }
}
