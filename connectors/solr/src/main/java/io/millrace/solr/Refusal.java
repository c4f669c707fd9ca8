package io.millrace.solr;

import io.millrace.morphline.solr.SolrUpdate;

/** An update that Solr will not take, however often it is sent. */
public record Refusal(SolrUpdate update, String reason) {}
