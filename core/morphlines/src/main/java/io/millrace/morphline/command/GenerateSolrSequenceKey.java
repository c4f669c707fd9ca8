package io.millrace.morphline.command;

import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.base.Notifications;

/** Gives a record the unique key {@code base#n}, counting from 0 in each session. */
final class GenerateSolrSequenceKey extends BaseCommand {
  private final String baseIdField;
  private final boolean preserveExisting;
  private final String idPrefix;
  private final @Nullable String uniqueKey;
  private long count;

  GenerateSolrSequenceKey(Site site) {
    super(site);
    SolrLocators solr = new SolrLocators(site, getConfigs());
    baseIdField = getConfigs().getString(getConfig(), "baseIdField", Fields.BASE_ID);
    preserveExisting = getConfigs().getBoolean(getConfig(), "preserveExisting", true);
    idPrefix = getConfigs().getString(getConfig(), "idPrefix", "");
    validateArguments();
    uniqueKey = solr.schema().uniqueKey();
  }

  @Override
  protected boolean doProcess(Record record) {
    long number = count++;
    if (uniqueKey == null) {
      return super.doProcess(record);
    }
    if (!preserveExisting || !record.getFields().containsKey(uniqueKey)) {
      Object base = record.getFirstValue(baseIdField);
      if (base == null) {
        throw new MorphlineRuntimeException(
            "the record has no " + baseIdField + " to make a key from");
      }
      record.replaceValues(uniqueKey, base + "#" + number);
    }
    if (!idPrefix.isEmpty()) {
      String prefix =
          idPrefix.equals("random")
              ? ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE) + "#"
              : idPrefix;
      record.replaceValues(uniqueKey, prefix + record.getFirstValue(uniqueKey));
    }
    return super.doProcess(record);
  }

  @Override
  protected void doNotify(Record notification) {
    if (Notifications.containsLifecycleEvent(
        notification, Notifications.LifecycleEvent.START_SESSION)) {
      count = 0;
    }
    super.doNotify(notification);
  }
}
