import { useEffect, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { BrowserRouter, Link, Route, Routes, useLocation, useNavigate, useParams } from 'react-router-dom'
import { Button, Card, Layout, List, Menu, Result, Skeleton, Typography } from 'antd'
import dayjs from 'dayjs'
import 'antd/dist/reset.css'

const api = path => fetch(`/api/v2${path}`, { headers: { Accept: 'application/json' } }).then(r => r.json())
const formatDate = value => dayjs(value).format('D MMMM YYYY')

function Home() {
  const navigate = useNavigate()
  return (
    <Card>
      <Typography.Title>Port of Merrowgate</Typography.Title>
      <Typography.Paragraph>We keep the estuary safe and open for trade, day and night.</Typography.Paragraph>
      <Button type="primary" onClick={() => navigate('/mariners/notices')}>View current notices</Button>
    </Card>
  )
}

function Notices() {
  const [items, setItems] = useState([])
  const [cursor, setCursor] = useState(null)
  const [loading, setLoading] = useState(true)
  const load = async after => {
    setLoading(true)
    const { results, meta } = await api(`/notices?${new URLSearchParams({ limit: 8, ...(after && { after }) })}`)
    setItems(previous => [...previous, ...results])
    setCursor(meta.next_cursor)
    setLoading(false)
  }
  useEffect(() => { load() }, [])
  const loadMore = cursor && !loading && (
    <div style={{ textAlign: 'center', marginTop: 12 }}><Button onClick={() => load(cursor)}>Load more</Button></div>
  )
  return (
    <Card title="Notices to Mariners">
      <List loading={loading} dataSource={items} loadMore={loadMore} rowKey="slug" renderItem={item => (
        <List.Item extra={formatDate(item.published_at)}>
          <List.Item.Meta title={<Link to={item.slug}>{item.headline}</Link>} description={item.standfirst} />
        </List.Item>
      )} />
    </Card>
  )
}

function Notice() {
  const { slug } = useParams()
  const [notice, setNotice] = useState()
  useEffect(() => { api(`/notices/${slug}`).then(setNotice) }, [slug])
  useEffect(() => { if (notice?.headline) document.title = `${notice.headline} | Port of Merrowgate` }, [notice])
  if (!notice) return <Skeleton active />
  if (notice.error) return <Result status="404" title="Notice not found" />
  return (
    <Card>
      <Typography.Title level={2}>{notice.headline}</Typography.Title>
      <Typography.Paragraph type="secondary">Published {formatDate(notice.published_at)}</Typography.Paragraph>
      {notice.blocks.map((block, i) => <Typography.Paragraph key={i}>{block.text}</Typography.Paragraph>)}
      {notice.documents.map(doc => <Button key={doc.url} href={doc.url} target="_blank">{doc.label}</Button>)}
    </Card>
  )
}

function App() {
  const navigate = useNavigate()
  const items = [{ key: '/', label: 'Home' }, { key: '/mariners/notices', label: 'Notices to Mariners' }]
  return (
    <Layout style={{ minHeight: '100vh' }}>
      <Layout.Header>
        <Menu theme="dark" mode="horizontal" items={items} selectedKeys={[useLocation().pathname]}
          onClick={({ key }) => navigate(key)} />
      </Layout.Header>
      <Layout.Content style={{ padding: 48 }}>
        <Routes>
          <Route path="/" element={<Home />} />
          <Route path="/mariners/notices" element={<Notices />} />
          <Route path="/mariners/notices/:slug" element={<Notice />} />
          <Route path="*" element={<Result status="404" title="Page not found" />} />
        </Routes>
      </Layout.Content>
      <Layout.Footer>Merrowgate Harbour Commissioners</Layout.Footer>
    </Layout>
  )
}

createRoot(document.getElementById('app')).render(<BrowserRouter><App /></BrowserRouter>)
