<?xml version="1.0" encoding="UTF-8"?>
<!-- Text arrives analysed, as tokens joined by spaces. A field's prefix says its kind; see translation.py. -->
<schema name="longline" version="1.7">
  <uniqueKey>id</uniqueKey>
  <field name="id" type="label" required="true" stored="true"/>
  <field name="copies" type="label"/>
  <field name="profile" type="label" indexed="false"/>
  <field name="cells" type="label" indexed="false" docValues="false" stored="true"/>
  <field name="_version_" type="version"/>
  <dynamicField name="ordered_*" type="tokens"/>
  <dynamicField name="counted_*" type="tokens" omitPositions="true"/>
  <dynamicField name="plain_*" type="tokens" omitTermFreqAndPositions="true" omitNorms="true"/>
  <dynamicField name="whole_*" type="label" multiValued="true"/>
  <dynamicField name="number_*" type="number"/>

  <fieldType name="label" class="solr.StrField" stored="false" docValues="true" sortMissingLast="true"/>
  <fieldType name="number" class="solr.DoublePointField" stored="false" docValues="true" sortMissingLast="true"/>
  <fieldType name="version" class="solr.LongPointField" indexed="false" stored="false" docValues="true"/>
  <fieldType name="tokens" class="solr.TextField" stored="false" autoGeneratePhraseQueries="true">
    <analyzer><tokenizer name="whitespace" maxTokenLen="8000"/></analyzer>
  </fieldType>
</schema>
