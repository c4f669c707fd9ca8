package io.millrace.morphline.command;

import com.typesafe.config.ConfigFactory;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.util.List;
import org.kitesdk.morphline.api.Record;

/** Hands a record to the host as a document, or as deletes, and passes it on. */
final class LoadSolr extends BaseCommand {
  static final String CONTROL_PREFIX = "_loadSolr_";

  private final SolrLocator target;

  LoadSolr(Site site) {
    super(site);
    target = new SolrLocators(site, getConfigs()).locator();
    if (!getConfigs().getConfig(getConfig(), "boosts", ConfigFactory.empty()).isEmpty()) {
      LOG.warn("loadSolr ignores boosts: Solr has had none at index time since release 7");
    }
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    List<Object> ids = record.getFields().get(CONTROL_PREFIX + "deleteById");
    List<Object> queries = record.getFields().get(CONTROL_PREFIX + "deleteByQuery");
    if (ids.isEmpty() && queries.isEmpty()) {
      flow.load(target, SolrUpdate.Add.of(record));
    }
    ids.forEach(id -> flow.load(target, new SolrUpdate.DeleteById(id.toString())));
    queries.forEach(query -> flow.load(target, new SolrUpdate.DeleteByQuery(query.toString())));
    return super.doProcess(record);
  }
}
