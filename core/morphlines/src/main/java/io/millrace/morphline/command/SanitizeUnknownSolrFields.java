package io.millrace.morphline.command;

import com.google.common.collect.ListMultimap;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import io.millrace.morphline.solr.SolrSchema;
import java.util.List;
import org.kitesdk.morphline.api.Record;

/** Removes or renames the fields that Solr's schema lacks. */
final class SanitizeUnknownSolrFields extends BaseCommand {
  private final SolrSchema schema;
  private final String renameToPrefix;

  SanitizeUnknownSolrFields(Site site) {
    super(site);
    SolrLocators solr = new SolrLocators(site, getConfigs());
    renameToPrefix = getConfigs().getString(getConfig(), "renameToPrefix", "").trim();
    validateArguments();
    schema = solr.schema();
  }

  @Override
  protected boolean doProcess(Record record) {
    ListMultimap<String, Object> fields = record.getFields();
    for (String name : List.copyOf(fields.keySet())) {
      if (!schema.knows(name) && !name.startsWith(LoadSolr.CONTROL_PREFIX)) {
        List<Object> values = fields.removeAll(name);
        if (!renameToPrefix.isEmpty()) {
          fields.putAll(renameToPrefix + name, values);
        }
      }
    }
    return super.doProcess(record);
  }
}
