package io.millrace.morphline.solr;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.kitesdk.morphline.api.Record;

/** One change to a collection. Changes must be applied in order. */
public sealed interface SolrUpdate {
  /** Adds or replaces a document. A value that is a map asks for an atomic update. */
  record Add(Map<String, List<Object>> fields, List<Add> children) implements SolrUpdate {
    private static final String CHILDREN = "_loadSolr_childDocuments";

    /** A snapshot of the record, without its attachment. */
    public static Add of(Record record) {
      Map<String, List<Object>> fields = new LinkedHashMap<>();
      record
          .getFields()
          .asMap()
          .forEach(
              (name, values) -> {
                if (!name.equals(CHILDREN) && !name.startsWith("_attachment_")) {
                  fields.put(name, new ArrayList<>(values));
                }
              });
      List<Add> children = new ArrayList<>();
      for (Object child : record.getFields().get(CHILDREN)) {
        if (!(child instanceof Record nested)) {
          throw new IllegalArgumentException(CHILDREN + " must hold records");
        }
        children.add(of(nested));
      }
      return new Add(fields, children);
    }
  }

  /** Deletes the document with this unique key. */
  record DeleteById(String id) implements SolrUpdate {}

  /** Deletes every document that matches. */
  record DeleteByQuery(String query) implements SolrUpdate {}
}
