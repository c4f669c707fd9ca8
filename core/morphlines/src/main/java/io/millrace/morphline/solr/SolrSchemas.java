package io.millrace.morphline.solr;

import java.io.IOException;

/** Fetches a schema while a config is compiled, once for each locator. */
public interface SolrSchemas {
  SolrSchemas NONE =
      locator -> {
        throw new IOException("there is no Solr client to ask; give the locator a solrHomeDir");
      };

  SolrSchema fetch(SolrLocator locator) throws IOException;
}
