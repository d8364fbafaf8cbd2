import { expect, it } from 'vitest';
import { classifyAddress } from '../../../src/net/dns/address-class.js';

const ADDRESSES = {
  public:
    '1.2.3.4 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 223.255.255.255 2a00:1::1 ::ffff:1.2.3.4 64:ff9b::102:304 2002:102:304::1',
  loopback:
    '127.0.0.1 127.255.0.9 0.0.0.0 :: ::1 [::1] 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::FFFF:7f00:1 64:ff9b::127.0.0.1 2002:7f00:1::',
  private:
    '10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 100.127.255.255 fc00::1 fdff::1 fec0::1 ::ffff:10.1.2.3 2002:c0a8:101::5 64:ff9b:1::1',
  'link-local': '169.254.0.1 fe80::1 fe80::1%eth0 febf::1 64:ff9b::a9fe:1',
  reserved:
    '0.1.2.3 224.0.0.1 240.0.0.1 255.255.255.255 192.0.2.1 198.19.0.1 ff02::1 2001:db8::1 2001::1 ::127.0.0.1 100::1 example.test 0x7f.1 1.2.3',
};

it.each(Object.entries(ADDRESSES))('knows %s addresses', (kind, addresses) => {
  expect(addresses.split(' ').filter((address) => classifyAddress(address) !== kind)).toEqual([]);
});
