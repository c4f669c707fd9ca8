<schema name="lots" version="1.7">
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="long" class="solr.LongPointField" docValues="true"/>
  <field name="id" type="string" required="true"/>
  <field name="_version_" type="long"/>
  <field name="_root_" type="string" stored="false" docValues="false"/>
  <field name="kg" type="long"/>
  <dynamicField name="*_s" type="string" multiValued="true"/>
  <dynamicField name="data_*" type="string"/>
  <uniqueKey>id</uniqueKey>
</schema>
